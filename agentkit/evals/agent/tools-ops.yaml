- name: service_status
  description: Check whether a service is healthy.
  parameters:
    type: object
    properties:
      service: {type: string, description: Name of the service.}
    required: [service]
- name: restart_service
  description: Restart a service.
  parameters:
    type: object
    properties:
      service: {type: string, description: Name of the service.}
      force: {type: boolean, default: false, description: Do not wait for open connections to finish.}
    required: [service]
- name: scale_service
  description: Set the number of replicas of a service.
  parameters:
    type: object
    properties:
      service: {type: string, description: Name of the service.}
      replicas: {type: integer, description: How many replicas to run.}
    required: [service, replicas]
- name: disk_usage
  description: Show how full the disk of a host is.
  parameters:
    type: object
    properties:
      host: {type: string, description: Host name.}
    required: [host]
- name: find_host
  description: Find which host a service runs on.
  parameters:
    type: object
    properties:
      service: {type: string, description: Name of the service.}
    required: [service]
- name: delete_old_logs
  description: Delete log files on a host that are older than some number of days.
  parameters:
    type: object
    properties:
      host: {type: string, description: Host name.}
      older_than_days: {type: integer, description: Age in days.}
      dry_run: {type: boolean, default: false, description: Only report what would be deleted.}
    required: [host, older_than_days]
- name: deploy
  description: Deploy a version of a service.
  parameters:
    type: object
    properties:
      service: {type: string, description: Name of the service.}
      version: {type: string, description: The version to deploy.}
      environment: {type: string, enum: [staging, production], default: staging, description: Where to deploy.}
    required: [service, version]
- name: get_on_call
  description: Find who is on call for a team.
  parameters:
    type: object
    properties:
      team: {type: string, description: Name of the team.}
    required: [team]
- name: page_person
  description: Send an urgent page to a person.
  parameters:
    type: object
    properties:
      username: {type: string, description: The person's username.}
      message: {type: string, description: What to tell them.}
    required: [username, message]
